import type { Environment } from '../core/variables.ts';

export function isLoopbackHost(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(hostname);
}

function isExempt(url: URL, noProxy: string): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .some((entry) => {
      const [, host = '', onlyPort = port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
      return onlyPort === port && (host === '' || url.hostname === host || url.hostname.endsWith(`.${host}`));
    });
}

/** The proxy for an address, by the usual variables. Plain HTTP to this machine never takes one. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const setting = (name: string): string | undefined => env[name.toLowerCase()] || env[name];
  const secure = url.protocol === 'https:';
  const proxy = setting(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY') || setting('ALL_PROXY');
  if (!proxy || (!secure && isLoopbackHost(url.hostname)) || isExempt(url, setting('NO_PROXY') ?? '')) {
    return undefined;
  }
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
