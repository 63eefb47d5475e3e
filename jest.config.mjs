import process from 'node:process';
import { devNull } from 'node:os';
import { join } from 'node:path';

// No test reads or writes the settings of whoever runs it, or asks a real master.
Object.assign(process.env, { Q3MESH_SETTINGS: join(devNull, 'settings.json'), Q3MESH_MASTER: '127.0.0.1:9' });

const common = {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  // A look-up of a global is slow inside jest's sandbox, and traces make millions.
  sandboxInjectedGlobals: ['Math'],
  // A dynamic import must name the compiled file.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
};

export default {
  testTimeout: 120_000,
  // Jest would leave one core idle, which is half of a small machine.
  maxWorkers: '100%',
  projects: [
    { ...common, displayName: 'unit', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/test/engine/'] },
    { ...common, displayName: 'engine', testMatch: ['**/test/engine/**/*.test.ts'] },
  ],
};
