// The web page's own files. They hold no data, so they need no token; the page asks for it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { etag } from 'hono/etag';
import { packageRoot } from '../system/package.ts';
import type { HttpApp } from './request.ts';

/** No part of a request ever becomes part of a path. */
const FILES = [
  { route: '/', file: 'index.html', type: 'text/html' },
  { route: '/assets/page.js', file: 'assets/page.js', type: 'text/javascript' },
  { route: '/assets/page.css', file: 'assets/page.css', type: 'text/css' },
  { route: '/assets/icon.svg', file: 'assets/icon.svg', type: 'image/svg+xml' },
];

/** Nothing inline, nothing from elsewhere, and no frame in which a click on Approve could be stolen. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export function addPage(app: HttpApp): void {
  for (const { route, file, type } of FILES) {
    app.get(route, etag(), async (context) =>
      context.body(await readFile(join(packageRoot(), 'dist', 'web', file), 'utf8'), 200, {
        'Content-Type': `${type}; charset=utf-8`,
        'Content-Security-Policy': POLICY,
        'X-Content-Type-Options': 'nosniff',
        'Referrer-Policy': 'same-origin',
        'Cache-Control': 'no-cache',
      }),
    );
  }
}
