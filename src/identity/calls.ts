import type { ModelChoice } from '../core/agent-config.ts';
import type { Material } from '../core/host.ts';
import type { HostCall } from '../core/intercept.ts';
import { shortSha256 } from '../system/digest.ts';
import { VERSION_MARK } from './identity.ts';

/** A recorded answer is given again only to a call of the same identity. */
export type Identify = (call: HostCall) => string;

function nameOf(choice: ModelChoice): unknown {
  return typeof choice === 'string' ? choice : [choice.provider, choice.name, choice.context_tokens];
}

/** `stringify` redacts secrets, because that is how a resumed run meets the earlier answers. */
export function createIdentify(
  stringify: (value: unknown) => string,
  digest: (text: string) => string = shortSha256,
): Identify {
  const ofJson = (value: unknown): string => digest(stringify(value));
  const known = new WeakMap<object, string>();

  function ofMaterial(material: Material): string {
    let parts = '';
    for (const part of material) {
      let hash = known.get(part);
      if (hash === undefined) known.set(part, (hash = ofJson(part)));
      parts += hash;
    }
    return VERSION_MARK + digest(parts);
  }

  // Only a model's call ever held Muster's wording, so the others are as 0.1.0 stored them.
  return (call) => {
    switch (call.method) {
      // Which model answers is no part of it: a run may be resumed on another.
      case 'callModel':
        return ofMaterial(call.args[0].material);
      case 'callTool':
      case 'approve':
        return ofJson([call.args[0].tool, call.args[0].args]);
      case 'describeModel':
        return JSON.stringify(call.args[0].map(nameOf));
      case 'listTools':
        return call.args[0];
      case 'nearness':
        return ofJson(call.args);
      case 'likeness':
        return ofJson([call.args[0], call.args[1].digest]);
    }
  };
}
