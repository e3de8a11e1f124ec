/** `node:crypto` is slow to load, so it waits until there is something to hash. */
export function sha256(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', content);
}

export function shortSha256(content: string | Uint8Array): string {
  return sha256(content).slice(0, 16);
}
