/** `node:crypto` is slow to load, and commands that run no agent never come here. */
export function sha256(text: string): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', text);
}
