// The payment webhook, signed as Standard Webhooks prescribes.
import type { IncomingMessage } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { z } from 'zod';
import { applyPayment, PaymentEvent } from '../areas/payments.js';
import type { Backend } from '../context.js';
import { Refusal } from '../refusal.js';
import { parseBody, readBody } from './bodies.js';

const MAX_BYTES = 64 * 1024;

export async function takeWebhook(backend: Backend, request: IncomingMessage): Promise<{ isKnown: boolean }> {
  const { paymentSecret } = backend.settings;
  if (paymentSecret === undefined)
    throw new Refusal('not-found', 'This hub takes no payments. Give it a `paymentSecret`.');
  const body = await readBody(request, MAX_BYTES);
  try {
    new Webhook(paymentSecret).verify(body, request.headers as Record<string, string>);
  } catch (error) {
    // What is signed and no JSON is refused below.
    if (!(error instanceof SyntaxError))
      throw new Refusal('bad-signature', 'webhook-signature does not hold, or is too old.', 'webhook-signature');
  }
  // A provider sends again whatever is refused, so an event that is of no concern here is taken.
  const { type } = parseBody(z.object({ type: z.string() }), body);
  if (!PaymentEvent.options.some(({ shape }) => shape.type.value === type)) return { isKnown: false };
  const event = parseBody(PaymentEvent, body);
  await backend.transact((work) => applyPayment(work, event));
  return { isKnown: true };
}
