import type { JSX } from 'preact';
import type { InputConfig } from '../../../src/core/agent-config.ts';
import { isRequired, type Inputs } from '../../../src/core/inputs.ts';
import { Choice, Field } from '../../parts/controls.tsx';

/** What has been typed or chosen. An input that is not here keeps its default, or its value from the turn before. */
export type Given = Record<string, string | File>;

interface InputProps {
  name: string;
  input: InputConfig;
  value: Given[string] | undefined;
  isFirst: boolean;
  onChange: (value: Given[string]) => void;
}

function InputField({ name, input, value = '', isFirst, onChange }: InputProps): JSX.Element {
  const { type, options = type === 'boolean' ? [true, false] : undefined } = input;
  const required = isFirst && isRequired(input);
  const label = isRequired(input) ? name : `${name} (optional)`;
  const unchanged = isFirst ? String(input.default ?? '') : 'as before';
  const text = typeof value === 'string' ? value : '';
  if (type === 'file') {
    return (
      <label class="field">
        {label}
        <input
          type="file"
          required={required}
          onChange={(event) => onChange(event.currentTarget.files?.[0] ?? '')}
        />
      </label>
    );
  }
  const common = { label, required, value: text, onChange };
  return options ? (
    <Choice
      {...common}
      options={[
        ['', unchanged && `(${unchanged})`],
        ...options.map((option) => [String(option), String(option)] as const),
      ]}
    />
  ) : (
    <Field
      {...common}
      placeholder={unchanged}
      inputMode={type === 'number' ? 'decimal' : undefined}
      isTall={type !== 'number'}
    />
  );
}

interface InputsProps {
  inputs: Inputs;
  given: Given;
  isFirst: boolean;
  onChange: (given: Given) => void;
}

export function InputsForm({ inputs, given, isFirst, onChange }: InputsProps): JSX.Element | null {
  const declared = Object.entries(inputs);
  if (declared.length === 0) return null;
  return (
    <details class="inputs" open={isFirst && declared.some(([, input]) => isRequired(input))}>
      <summary class="opener small">Inputs: {Object.keys(inputs).join(', ')}</summary>
      <div class="cards">
        {declared.map(([name, input]) => (
          <div key={name}>
            <InputField
              name={name}
              input={input}
              value={given[name]}
              isFirst={isFirst}
              onChange={(value) => onChange({ ...given, [name]: value })}
            />
            {input.description && <p class="soft small">{input.description}</p>}
          </div>
        ))}
      </div>
    </details>
  );
}
