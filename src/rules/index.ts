export { CheckedSidecar } from './checked-sidecar';
export { RuleChecker } from './checker';
export { RULES, type Rule, type Violation } from './violation';
