// No offline test may find a real key, a proxy, the user's own settings or a model hub.
import { isSecretName } from '../../src/core/secrets/names.ts';

for (const name of Object.keys(process.env)) {
  if (isSecretName(name) || /^MUSTER_(?!TEST_|FUZZ_)|^OTEL_|_PROXY$|_BASE_URL$|^OLLAMA_/i.test(name))
    delete process.env[name];
}
process.env.HF_HUB_OFFLINE = '1';
