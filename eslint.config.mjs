import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** The folders of src that each folder may import. docs/architecture.md has the same table. */
const game = ['q3proto', 'bsp', 'qvm', 'movement', 'profile'];
const core = [...game, 'frontier', 'mesh', 'sidecar'];
const mayImport = {
  common: [],
  q3proto: [],
  bsp: [],
  qvm: ['q3proto', 'bsp'],
  movement: ['q3proto', 'bsp', 'qvm'],
  profile: ['q3proto', 'bsp', 'movement'],
  frontier: ['bsp'],
  mesh: ['q3proto', 'frontier'],
  sidecar: core,
  host: [...core, 'games'],
  settings: ['sidecar'],
  browse: [...core, 'host', 'settings'],
  status: [...core, 'host'],
  relay: ['q3proto', 'profile', 'mesh', 'host', 'status'],
  capture: ['q3proto', 'mesh'],
  inspect: ['q3proto', 'profile', 'mesh', 'capture', 'lag'],
  survey: ['q3proto', 'bsp', 'frontier', 'capture', 'inspect'],
  games: ['q3proto', 'bsp', 'profile'],
  arena: ['bsp'],
  lag: ['q3proto', 'profile', 'capture'],
  rules: [...core, 'capture'],
  virtual: [...core, 'rules'],
  player: game,
  sim: [...core, 'arena', 'lag', 'rules', 'virtual', 'player'],
  replay: [...core, 'capture', 'arena', 'lag', 'rules', 'virtual'],
  api: [...core, 'capture', 'inspect', 'games', 'arena', 'lag', 'virtual', 'player', 'sim', 'replay'],
  lab: [...core, 'host', 'capture', 'arena', 'lag', 'rules', 'virtual', 'player', 'sim', 'replay'],
};
/** Every folder may import `common`. */
const folders = [...Object.keys(mayImport), 'cli'].filter((folder) => folder !== 'common');

const importsOf = (folder) => `^(\\.\\./)+${folder}(/|$)`;

const layering = Object.entries(mayImport).map(([folder, allowed]) => ({
  files: [`src/${folder}/**`],
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        patterns: folders
          .filter((other) => other !== folder && !allowed.includes(other))
          .map((other) => ({ regex: importsOf(other), message: `src/${folder} may not import src/${other}.` })),
      },
    ],
  },
}));

const pure = 'The core opens no socket and reads no clock: take bytes and a time as arguments.';
const sansIo = {
  files: ['src/{common,q3proto,qvm,movement,profile,frontier,mesh,sidecar,relay}/**'],
  ignores: ['src/{qvm,relay}/shell/**'],
  rules: {
    'no-restricted-imports': [
      'error',
      { patterns: [{ regex: '^node:(dgram|dns|fs|timers|perf_hooks)', message: pure }] },
    ],
    'no-restricted-globals': [
      'error',
      ...['Date', 'performance', 'process', 'setTimeout', 'setInterval', 'setImmediate'].map((name) => ({
        name,
        message: pure,
      })),
    ],
  },
};

const inBrowser = 'AbortSignal document fetch getComputedStyle requestAnimationFrame ResizeObserver setTimeout uPlot';
const statusPage = {
  files: ['src/status/page/*.js'],
  languageOptions: { globals: Object.fromEntries(inBrowser.split(' ').map((name) => [name, 'readonly'])) },
};

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { eqeqeq: 'error', '@typescript-eslint/consistent-type-imports': 'error' } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layering,
  sansIo,
  statusPage,
);
