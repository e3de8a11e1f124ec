import { BlockList, isIP } from 'node:net';

/** From the IANA registry of special-purpose addresses, and multicast. */
const SPECIAL_IPV4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
];
/** Teredo, documentation and 6to4: within the global range, but tunnels or not routed. */
const SPECIAL_IPV6 = ['2001::/23', '2001:db8::/32', '2002::/16', '3fff::/20'];
/** Global unicast, and the two ranges that hold an IPv4 address: mapped and NAT64. */
const USABLE_IPV6 = ['2000::/3', '::ffff:0:0/96', '64:ff9b::/96'];

function listOf(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [network = '', bits] = range.split('/');
    list.addSubnet(network, Number(bits), network.includes(':') ? 'ipv6' : 'ipv4');
  }
  return list;
}

// A BlockList applies its IPv4 rules to mapped addresses by itself, but not to those of NAT64.
const special = listOf([
  ...SPECIAL_IPV4,
  ...SPECIAL_IPV6,
  ...SPECIAL_IPV4.map((range) => `64:ff9b::${range.replace(/\d+$/, (bits) => String(96 + Number(bits)))}`),
]);
const usable = listOf(USABLE_IPV6);

/** Whether an IP address is on the public internet. Anything that is not an address is not. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !special.check(address, 'ipv4');
  return isIP(address) === 6 && usable.check(address, 'ipv6') && !special.check(address, 'ipv6');
}
