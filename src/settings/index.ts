export { type Settings, SettingsFile, usualSettingsPath } from './settings';
export { VersionedFile } from './versioned-file';
