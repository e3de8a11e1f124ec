// The page shows the same figures as the HTML report. Their markup, in which all text is escaped already, is
// parsed away from the page, and only the shapes and attributes below come across.
import { h, type ComponentChild, type JSX } from 'preact';
import type { Markup } from '../../src/core/markup.ts';

const ELEMENTS = new Set('figure figcaption svg g title path polyline rect text div ul li b'.split(' '));
const ATTRIBUTES = new Set(
  'class role tabindex aria-label viewBox width height x y rx d points text-anchor'.split(' '),
);

function copy(node: Node): ComponentChild {
  if (!(node instanceof Element)) return node.textContent;
  if (!ELEMENTS.has(node.localName)) return null;
  const kept = Array.from(node.attributes).filter(({ name }) => ATTRIBUTES.has(name));
  const props = Object.fromEntries(kept.map(({ name, value }) => [name, value]));
  return h(node.localName, props, Array.from(node.childNodes, copy));
}

export function Drawing({ markup }: { markup: Markup }): JSX.Element {
  const { body } = new DOMParser().parseFromString(markup.source, 'text/html');
  return <>{Array.from(body.childNodes, copy)}</>;
}
