// The OpenAPI description, made from the same declarations that check the requests.
import { z } from 'zod';
import { API } from '../../../social/api/index.js';
import type { Operation, Output, Role } from '../../../social/api/operation.js';
import { PaymentEvent } from '../areas/payments.js';

const Failure = z.object({ error: z.object({ code: z.string(), message: z.string(), field: z.string().optional() }) });
const SECURITY: Record<Role, object[]> = {
  anyone: [],
  player: [{ session: [] }],
  member: [{ session: [] }],
  monitor: [{ admin: [] }, {}],
  admin: [{ admin: [] }],
};

export const MEDIA_TYPES = { csv: 'text/csv; charset=utf-8', bytes: 'application/octet-stream', metrics: 'text/plain' };

function contentOf(output: Output | 'metrics', io: 'input' | 'output'): object {
  if (typeof output === 'string') return { [MEDIA_TYPES[output]]: {} };
  return { 'application/json': { schema: { ...z.toJSONSchema(output, { io }), $schema: undefined } } };
}

function entryOf(
  id: string,
  role: Role,
  summary: string,
  input: z.ZodType | undefined,
  output: Output | 'metrics',
): object {
  return {
    operationId: id,
    tags: [id.split('.')[0]],
    summary,
    'x-role': role,
    security: SECURITY[role],
    requestBody: input && { content: contentOf(input, 'input') },
    responses: {
      200: { description: 'Done', content: contentOf(output, 'output') },
      '4XX': { $ref: '#/components/responses/refusal' },
    },
  };
}

export function describeApi(): object {
  const health = z.object({ status: z.string() });
  const declared = Object.entries(API).flatMap(([area, verbs]) =>
    Object.entries<Operation>(verbs).map(([verb, { role, summary, input, output }]): [string, object] => [
      `/api/${area}/${verb}`,
      { post: entryOf(`${area}.${verb}`, role, summary, input, output) },
    ]),
  );
  const webhook = entryOf(
    'payments.webhook',
    'anyone',
    'Takes an event from the payment provider',
    PaymentEvent,
    z.object({ isKnown: z.boolean() }),
  );
  return {
    openapi: '3.1.0',
    info: { title: 'playmesh hub', version: '1' },
    servers: [{ url: '.' }],
    paths: {
      ...Object.fromEntries(declared),
      '/webhooks/payments': { post: { ...webhook, 'x-role': 'provider', security: [{ webhook: [] }] } },
      '/healthz': { get: entryOf('hub.health', 'anyone', 'Whether the process answers', undefined, health) },
      '/readyz': {
        get: entryOf('hub.readiness', 'anyone', 'Whether it should get new peers; 503 if not', undefined, health),
      },
      '/metrics': { get: entryOf('hub.metrics', 'monitor', 'For Prometheus', undefined, 'metrics') },
      '/openapi.json': { get: entryOf('hub.description', 'anyone', 'This description', undefined, z.looseObject({})) },
    },
    components: {
      responses: {
        refusal: { description: 'Refused, and nothing has changed', content: contentOf(Failure, 'output') },
      },
      securitySchemes: {
        session: { type: 'http', scheme: 'bearer', description: "What a peer gets over the hub's socket" },
        admin: { type: 'http', scheme: 'bearer', description: "The admin's token" },
        webhook: { type: 'apiKey', in: 'header', name: 'webhook-signature', description: 'Standard Webhooks' },
      },
    },
  };
}
