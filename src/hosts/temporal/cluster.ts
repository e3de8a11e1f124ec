// Where Temporal is, from the flags and from the variables that its own CLI and SDKs read.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, MusterError } from '../../core/errors.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';

export interface ClusterFlags {
  /** The server's address. */
  temporal?: string;
  namespace?: string;
  taskQueue?: string;
}

interface Tls {
  serverNameOverride?: string;
  serverRootCACertificate?: Buffer;
  clientCertPair?: { crt: Buffer; key: Buffer };
}

export interface Cluster {
  connection: { address: string; apiKey?: string; tls: Tls | false };
  namespace: string;
  taskQueue: string;
}

const ADDRESS = /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i;
const OFF = /^(false|f|0|no|off)$/i;

function readPem({ env, cwd }: Workspace, name: string): Buffer | undefined {
  const [data, path] = [env[`TEMPORAL_TLS_${name}_DATA`], env[`TEMPORAL_TLS_${name}_PATH`]];
  try {
    return data ? Buffer.from(data) : path ? readFileSync(resolve(cwd, path)) : undefined;
  } catch (error) {
    throw new MusterError('usage', `TEMPORAL_TLS_${name}_PATH cannot be read: ${messageOf(error)}`, {
      hint: 'Set it to the path of a PEM file.',
    });
  }
}

/** A key or a certificate turns TLS on, unless TEMPORAL_TLS turns it off. */
function tlsOf(workspace: Workspace): Tls | false {
  const { TEMPORAL_TLS: wanted, TEMPORAL_API_KEY: apiKey, TEMPORAL_TLS_SERVER_NAME: name } = workspace.env;
  if (wanted && OFF.test(wanted)) return false;
  const [crt, key, ca] = ['CLIENT_CERT', 'CLIENT_KEY', 'SERVER_CA_CERT'].map((part) =>
    readPem(workspace, part),
  );
  if (!crt !== !key) {
    throw new MusterError('usage', 'A client certificate for Temporal and its key go together.', {
      hint: 'Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH.',
    });
  }
  if (!(wanted || apiKey || name || crt || ca)) return false;
  return {
    serverNameOverride: name || undefined,
    serverRootCACertificate: ca,
    clientCertPair: crt && key && { crt, key },
  };
}

export function clusterOf(workspace: Workspace, flags: ClusterFlags): Cluster {
  const { env } = workspace;
  const address = flags.temporal ?? (env.TEMPORAL_ADDRESS || 'localhost:7233');
  if (!ADDRESS.test(address)) {
    throw new MusterError(
      'usage',
      `"${createRedactor()(address)}" is not the address of a Temporal server.`,
      {
        hint: 'Give a host and a port with no scheme, such as --temporal localhost:7233.',
      },
    );
  }
  return {
    connection: { address, apiKey: env.TEMPORAL_API_KEY || undefined, tls: tlsOf(workspace) },
    namespace: flags.namespace || env.TEMPORAL_NAMESPACE || 'default',
    taskQueue: flags.taskQueue || env.TEMPORAL_TASK_QUEUE || 'muster',
  };
}

export function unreachable({ connection, namespace }: Cluster, thrown: unknown): MusterError {
  if (thrown instanceof MusterError) return thrown;
  // The SDK wraps the server's own words in a general sentence, and its worker adds a dump of the response.
  const cause = thrown instanceof Error && thrown.cause instanceof Error ? thrown.cause : thrown;
  const said = clip(
    oneLine(messageOf(cause)).replace(/(?:Status \{|tonic::).*message: "(.*?)".*/, '$1'),
    300,
  );
  return new MusterError('network_failed', `Temporal at ${connection.address} cannot be used: ${said}`, {
    hint: `Check the address, the namespace (${namespace}) and the TEMPORAL_* variables. \`temporal server start-dev\` starts a server for trying it out.`,
    retryable: true,
    cause: thrown,
  });
}
