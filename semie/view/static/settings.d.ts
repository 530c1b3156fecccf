// Gives a run's settings an index signature, so that a script can read a setting whose name is in a variable.
type Setting = string | number | boolean | null;

interface Settings extends Record<string, Setting> {}
