import type { ComponentChildren, JSX, Ref } from 'preact';
import { useId } from 'preact/hooks';

interface ButtonProps {
  look?: 'primary' | 'plain' | 'quiet';
  /** It keeps the focus, which a disabled button would lose. */
  isBusy?: boolean;
  /** For one whose text alone does not say what it acts on. */
  label?: string;
  /** For one that shows and hides something. */
  isOpen?: boolean;
  /** Absent for the button that submits a form. */
  onClick?: () => void;
  children: ComponentChildren;
}

export function Button({
  look = 'plain',
  isBusy,
  label,
  isOpen,
  onClick,
  children,
}: ButtonProps): JSX.Element {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look}`}
      aria-disabled={isBusy}
      aria-label={label}
      aria-expanded={isOpen}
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

interface FieldProps extends Pick<
  JSX.InputHTMLAttributes<HTMLInputElement>,
  'placeholder' | 'required' | 'inputMode'
> {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** It takes several lines. */
  isTall?: boolean;
  field?: Ref<HTMLInputElement>;
}

export function Field({ label, onChange, isTall, field, ...rest }: FieldProps): JSX.Element {
  const onInput = (event: { currentTarget: { value: string } }): void => onChange(event.currentTarget.value);
  return (
    <label class="field">
      {label}
      {isTall ? (
        <textarea rows={2} {...rest} onInput={onInput} />
      ) : (
        <input ref={field} {...rest} onInput={onInput} />
      )}
    </label>
  );
}

interface ChoiceProps extends Pick<FieldProps, 'label' | 'value' | 'onChange' | 'required'> {
  options: (readonly [value: string, text: string])[];
}

export function Choice({ label, options, onChange, ...rest }: ChoiceProps): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} {...rest} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
