import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPublicAddress } from './addresses.ts';

test.each([
  '0.0.0.0',
  '10.1.2.3',
  '100.64.0.1',
  '127.9.9.9',
  '169.254.0.1',
  '172.31.255.255',
  '192.168.0.1',
  '255.255.255.255',
  '::',
  '::1',
  '::127.0.0.1',
  'fe80::1',
  'fe80::1%eth0',
  'fd00::1',
  'ff02::1',
  '2002:7f00:1::',
  'example.com',
  '',
])('%j is not public', (address) => expect(isPublicAddress(address)).toBe(false));

test.each(['9.255.255.255', '172.32.0.1', '100.128.0.1', '2600::1'])('%s is public', (address) =>
  expect(isPublicAddress(address)).toBe(true),
);

test('an IPv4 address is judged the same inside an IPv6 one', () => {
  const property = fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '64:ff9b::'), (address, prefix) => {
    expect(isPublicAddress(prefix + address)).toBe(isPublicAddress(address));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
