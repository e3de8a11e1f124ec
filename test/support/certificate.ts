// Node can sign but cannot write a certificate, and neither a key nor a need for openssl belongs in the repository.
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

/** One value in DER. */
function der(tag: number, ...parts: (Buffer | string)[]) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.of(tag, ...length), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const objectId = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));

/** A self-signed certificate for `localhost`, with its key. */
export function localhostCertificate() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(objectId('2a8648ce3d040302'));
  const commonName = sequence(der(0x31, sequence(objectId('550403'), der(0x0c, 'localhost'))));
  const serial = der(0x02, Buffer.of(1));
  const validity = sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z'));
  const subjectKey = publicKey.export({ type: 'spki', format: 'der' });
  const version3 = der(0xa0, der(0x02, Buffer.of(2)));
  const altName = sequence(objectId('551d11'), der(0x04, sequence(der(0x82, 'localhost'))));
  const content = sequence(
    version3,
    serial,
    ecdsaWithSha256,
    commonName,
    validity,
    commonName,
    subjectKey,
    der(0xa3, sequence(altName)),
  );
  const signature = der(0x03, Buffer.of(0), sign('sha256', content, privateKey));
  return {
    cert: new X509Certificate(sequence(content, ecdsaWithSha256, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}
