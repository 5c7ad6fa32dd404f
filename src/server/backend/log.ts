// The hub's log: one JSON object a line, on standard error.
import { type Logger, pino } from 'pino';
import type { Settings } from './options.js';

export function openLog(settings: Settings): Logger {
  const { databaseUrl, redisUrl, adminToken, paymentSecret, openId } = settings;
  const passwords = [databaseUrl, redisUrl].map((url) => /^[^/]*\/\/[^:/]*:(.+)@/.exec(url ?? '')?.[1]);
  const secrets = [
    databaseUrl,
    redisUrl,
    ...passwords,
    adminToken,
    paymentSecret,
    ...openId.map(({ clientSecret }) => clientSecret),
  ];
  const scrub = (text: string): string =>
    secrets.reduce<string>((clean, secret) => (secret ? clean.replaceAll(secret, '[secret]') : clean), text);
  // Libraries hang rows, requests and tokens on their errors, so only these parts of one are kept.
  const err = (error: unknown): object => {
    const {
      name,
      message,
      stack = '',
      code,
    }: NodeJS.ErrnoException = error instanceof Error ? error : new Error(String(error));
    return { type: name, code, message: scrub(message), stack: scrub(stack) };
  };
  const options = {
    level: settings.log,
    base: undefined,
    serializers: { err },
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino({ ...options, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}
