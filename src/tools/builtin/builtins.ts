import type { JsonSchema } from '../../core/json.ts';
import type { BuiltinTool } from '../../core/tool.ts';

function takes(properties: Record<string, JsonSchema>, ...required: string[]): JsonSchema {
  return { type: 'object', properties, ...(required.length > 0 && { required }) };
}

const text = (description: string): JsonSchema => ({ type: 'string', description });
const count = (description: string): JsonSchema => ({ type: 'integer', minimum: 1, description });
const flag = (description: string): JsonSchema => ({ type: 'boolean', description });

const FILE = text('The path of the file, from the working folder.');
const EMAIL = takes({
  path: text('The path of an .eml file. With neither argument, the attached email is read.'),
  text: text('The email itself, as it was pasted.'),
});

export function builtinTools({ allowPrivateNetwork = false } = {}): BuiltinTool[] {
  return [
    {
      name: 'read_file',
      description: 'Reads a text file in the working folder, or an attached one.',
      parameters: takes(
        { path: FILE, offset: count('The first line to read.'), limit: count('How many lines to read.') },
        'path',
      ),
      readOnly: true,
      load: async () => (await import('./files.ts')).readFile,
    },
    {
      name: 'list_files',
      description: 'Lists the files in a folder, or finds files by name.',
      parameters: takes({
        path: text('The folder. Default: the working folder.'),
        pattern: text('A glob such as *.md or src/**/*.ts, to find files at any depth.'),
      }),
      readOnly: true,
      load: async () => (await import('./find.ts')).listFiles,
    },
    {
      name: 'search_files',
      description: 'Searches the text of files, and gives each matching line with its file and number.',
      parameters: takes(
        {
          pattern: text('A regular expression.'),
          path: text('A file or a folder. Default: the working folder.'),
          glob: text('Searches only files that match, such as *.ts.'),
          ignore_case: flag('Matches in any letter case.'),
        },
        'pattern',
      ),
      readOnly: true,
      load: async () => (await import('./find.ts')).searchFiles,
    },
    {
      name: 'write_file',
      description: 'Writes a text file in the working folder, creating it or replacing its content.',
      parameters: takes({ path: FILE, content: text('The whole content.') }, 'path', 'content'),
      readOnly: false,
      load: async () => (await import('./files.ts')).writeFile,
    },
    {
      name: 'edit_file',
      description: 'Edits a file in the working folder by replacing an exact piece of its text.',
      parameters: takes(
        {
          path: FILE,
          old_text: text('The text to replace. It must occur once, unless replace_all is true.'),
          new_text: text('The text to put in its place.'),
          replace_all: flag('Replaces every occurrence.'),
        },
        'path',
        'old_text',
        'new_text',
      ),
      readOnly: false,
      load: async () => (await import('./files.ts')).editFile,
    },
    {
      name: 'shell',
      description: 'Runs a shell command in the working folder, and gives its output.',
      parameters: takes(
        { command: text('The command line.'), timeout_seconds: { ...count('Default: 120.'), maximum: 3600 } },
        'command',
      ),
      readOnly: false,
      load: async () => (await import('./shell.ts')).shell,
    },
    {
      name: 'fetch_url',
      description: 'Fetches a web page or another URL, and gives its text.',
      parameters: takes({ url: text('An http or https address.') }, 'url'),
      readOnly: true,
      load: async () => (await import('./fetch.ts')).createFetchUrl({ allowPrivateNetwork }),
    },
    {
      name: 'read_email',
      description:
        'Reads an email: its sender, recipients, subject, date, body and the names of its attachments.',
      parameters: EMAIL,
      readOnly: true,
      load: async () => (await import('./email.ts')).readEmail,
    },
    {
      name: 'read_email_subject',
      description: 'Reads the subject line of an email.',
      parameters: EMAIL,
      readOnly: true,
      load: async () => (await import('./email.ts')).readEmailSubject,
    },
    {
      name: 'exit_loop',
      description: 'Ends the loop that this agent is a step of. Call it only when the work is finished.',
      parameters: takes({}),
      readOnly: true,
      structural: true,
      load: async () => async () => 'The loop will end.',
    },
  ];
}
