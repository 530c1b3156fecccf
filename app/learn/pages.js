// Each lesson adds its pages here as it is imported.

/** @type {LessonPage[]} */
export const pages = [];
