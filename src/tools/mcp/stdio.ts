// The SDK's own transport ends only the process that it started, and keeps no exit code.
import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { messageOf } from '../../core/errors.ts';
import {
  describeExit,
  startProcess,
  type ProcessOptions,
  type StartedProcess,
} from '../../system/process.ts';

export interface ProcessTransport extends Transport {
  /** How the process ended, once it has. */
  ending(): string | undefined;
  /** The end of what it wrote to standard error. */
  stderr(): string;
}

const KEPT_CHARACTERS = 16_000;

export function createProcessTransport(
  command: string,
  args: string[],
  options: ProcessOptions,
): ProcessTransport {
  const buffer = new ReadBuffer();
  let starting: Promise<StartedProcess> | undefined;
  let ending: string | undefined;
  let stderr = '';

  const deliver = (): void => {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Servers log to standard output by mistake, sometimes in JSON. Such a line is skipped.
      }
    }
  };

  const receive = (chunk: Buffer): void => {
    try {
      buffer.append(chunk);
      deliver();
    } catch (error) {
      ending ??= `sent a message that is too large (${messageOf(error)})`;
      void transport.close();
    }
  };

  const transport: ProcessTransport = {
    async start() {
      starting = startProcess(command, args, { ...options, stdin: 'pipe' });
      const { child, exited } = await starting;
      child.stdout?.on('data', receive);
      child.stderr
        ?.setEncoding('utf8')
        .on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_CHARACTERS)));
      void exited.then((exit) => {
        ending ??= describeExit(exit);
        transport.onclose?.();
      });
    },

    async send(message) {
      const started = await starting;
      const error = await new Promise((resolve) =>
        started?.child.stdin?.write(serializeMessage(message), resolve),
      );
      if (!error) return;
      // Its exit code and last words say more than a broken pipe does.
      await started?.stop();
      throw error;
    },

    async close() {
      const started = await starting?.catch(() => undefined);
      await started?.stop();
    },

    ending: () => ending,
    stderr: () => stderr,
  };
  return transport;
}
