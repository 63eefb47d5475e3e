export default {
  forbidden: [
    { name: 'no-cycle', severity: 'error', from: {}, to: { circular: true } },
    { name: 'tests-are-not-imported', severity: 'error', from: { pathNot: '^test/' }, to: { path: '^test/' } },
    { name: 'benchmarks-are-not-imported', severity: 'error', from: { pathNot: '^bench/' }, to: { path: '^bench/' } },
    {
      name: 'the-api-needs-no-cli',
      severity: 'error',
      from: { path: '^src/index' },
      to: { path: '^src/cli/', reachable: true },
    },
  ],
  // Imports of types count too.
  options: { tsPreCompilationDeps: true, includeOnly: '^(src|bench|lan|scripts|test)/' },
};
