// The packager points this at ./embedded.
export { shipped } from './on-disk';
