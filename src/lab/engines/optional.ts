// Engines and mods that Debian does not have. An environment variable names the folder of each.

/** A folder with `quake3e.x64` and `quake3e.ded.x64`. */
export const QUAKE3E = process.env.QUAKE3E_DIR;

/** Each a folder with the mod's pk3 files. */
export const MODS = {
  ratmod: process.env.RATMOD_DIR,
  baseq3a: process.env.BASEQ3A_DIR,
  aftershock: process.env.AFTERSHOCK_DIR,
  /** Any other that runs on OpenArena's data, and has movement of its own. */
  othermod: process.env.OTHER_MOD_DIR,
};

export type Mod = keyof typeof MODS;
