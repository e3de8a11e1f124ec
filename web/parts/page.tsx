import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import { useFocus } from '../hooks/use-focus.ts';

interface PageProps {
  title: string;
  lead?: ComponentChildren;
  /** The list that this page belongs to. */
  parent?: { label: string; address: string };
  actions?: ComponentChildren;
  isNarrow?: boolean;
  children: ComponentChildren;
}

export function Page({ title, lead, parent, actions, isNarrow, children }: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Muster`;
  }, [title]);
  // A view that has loaded may bring a heading of its own, in place of the one that had the focus.
  const heading = useFocus<HTMLHeadingElement>(
    useState(() => document.activeElement?.localName === 'h1')[0],
    { preventScroll: true },
  );
  return (
    <div class={isNarrow ? 'page narrow' : 'page'}>
      <header class="page-head">
        <div>
          {parent && (
            <a class="parent" href={parent.address}>
              {parent.label}
            </a>
          )}
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {lead && <p class="soft">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  aside?: ComponentChildren;
  isCard?: boolean;
  children: ComponentChildren;
}

export function Section({ title, aside, isCard, children }: SectionProps): JSX.Element {
  const id = useId();
  return (
    <section class={isCard ? 'card stack' : 'stack'} aria-labelledby={id}>
      <div class="row spread">
        <h2 id={id}>{title}</h2>
        {aside && <span class="soft small">{aside}</span>}
      </div>
      {children}
    </section>
  );
}
