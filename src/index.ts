export { MusterError, type ErrorCode } from './core/errors.ts';
