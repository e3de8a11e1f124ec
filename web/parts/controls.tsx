import type { ComponentChildren, JSX } from 'preact';

interface ButtonProps {
  look?: 'primary' | 'plain' | 'quiet';
  /** It keeps the focus, which a disabled button would lose. */
  isBusy?: boolean;
  /** For one whose text alone does not say what it acts on. */
  label?: string;
  /** Absent for the button that submits a form. */
  onClick?: () => void;
  children: ComponentChildren;
}

export function Button({ look = 'plain', isBusy, label, onClick, children }: ButtonProps): JSX.Element {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look}`}
      aria-disabled={isBusy}
      aria-label={label}
      onClick={(event) => {
        // The handler may turn this very button into one that submits.
        if (isBusy || onClick) event.preventDefault();
        // The second half of a double click would land on Stop, or on the next request's Approve.
        if (!isBusy && event.detail < 2) onClick?.();
      }}
    >
      {children}
    </button>
  );
}

interface FormProps extends Omit<JSX.FormHTMLAttributes<HTMLFormElement>, 'onSubmit'> {
  onSubmit: () => void;
}

export function Form({ onSubmit, ...rest }: FormProps): JSX.Element {
  function submit(event: Event): void {
    event.preventDefault();
    onSubmit();
  }
  return <form {...rest} onSubmit={submit} />;
}

/** For a text area: Enter submits its form, and Shift+Enter makes a new line. A touch keyboard has no Shift+Enter. */
export function submitOnEnter(event: JSX.TargetedKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  if (matchMedia('(pointer: coarse)').matches) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
