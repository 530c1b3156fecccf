// A run's settings can also be read by name.
type Setting = string | number | boolean | null;

interface Settings extends Record<string, Setting> {}
