const common = {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
};

export default {
  testTimeout: 120_000,
  projects: [
    { ...common, displayName: 'unit', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/test/engine/'] },
    { ...common, displayName: 'engine', testMatch: ['**/test/engine/**/*.test.ts'] },
  ],
};
