import { spaced } from '../words.ts';

/** The ways in which systems fail, and the words that logs, metrics and changes use for each. Specific ones come first. */
const TOPICS = Object.entries({
  cache: /\b(cach(e|es|ed|ing)|redis|memcached|ttl)\b/,
  connections:
    /\b(pools?|(max|db|database|many|active|open|idle) (connections|conns)|(connections?|conns?) (limit|max|slots|used|active)|sockets|file descriptors|open files)\b/,
  memory: /\b(mem|memory|heap|oom\w*|rss|gc|xmx)\b/,
  cpu: /\bcpus?\b/,
  disk: /\b(disk\w*|iops|inodes?|no space|filesystem|fs)\b/,
  certificates: /\b(tls|ssl|x509|certs?|certificates?)\b/,
  dns: /\b(dns|nxdomain|no such host|unknown host|enotfound)\b/,
  access: /\b(auth|authentication|unauthori[sz]ed|forbidden|credentials?|permissions?|password|api key)\b/,
  limits: /\b(rate limit\w*|throttl\w+|quota|too many requests)\b/,
  concurrency: /\b(threads?|workers?|goroutines?|concurrency|replicas?|deadlock|locks?|mutex)\b/,
  queues: /\b(queues?|backlog|lag|batch size)\b/,
  queries: /\b(sql|query|queries|index|indexes|join|migrations?|schema|column)\b/,
  timeouts: /\b(time ?outs?|timed out|deadline|retry|retries|backoff|circuit breaker)\b/,
});

export function topicsOf(text: string): string[] {
  const words = spaced(text);
  return TOPICS.filter(([, pattern]) => pattern.test(words)).map(([topic]) => topic);
}
