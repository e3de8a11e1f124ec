import { makeReady } from './ready.mjs';

await makeReady();
// npm moves to the package's folder, but the user means the one that they typed the command in.
process.chdir(process.env.INIT_CWD ?? '.');
process.env.MUSTER_INVOKED_AS = 'npm start --';
await import('../dist/cli.cjs');
