// The hub's HTTP routes, and how their results and failures become answers.
import type { IncomingMessage } from 'node:http';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { cors } from 'hono/cors';
import { routePath } from 'hono/route';
import { PlaymeshError } from '../../../base/errors.js';
import { API } from '../../../social/api/index.js';
import type { Operation } from '../../../social/api/operation.js';
import { HANDLERS } from '../areas/index.js';
import type { Backend } from '../context.js';
import { Refusal } from '../refusal.js';
import type { Dispatcher, Route } from './dispatch.js';
import type { Routes } from './front.js';
import { Metrics } from './metrics.js';
import { describeApi, MEDIA_TYPES } from './openapi.js';
import { takeWebhook } from './webhook.js';

/** What the operator does is logged, but for what the admin page asks every few seconds. */
const NOTABLE = /^\/webhooks|^\/api\/admin\/(?!stats|players|reports|transfers|batches)/;

interface Bindings {
  Bindings: HttpBindings;
}

/** `obstacle` says why the hub should get no new peers, if there is a reason. */
export function createRoutes(
  backend: Backend,
  dispatcher: Dispatcher,
  obstacle: () => Promise<string | undefined>,
): Routes {
  const addresses = new WeakMap<IncomingMessage, string | undefined>();
  const metrics = new Metrics(backend.core);
  const app = new Hono<Bindings>();
  let description: string | undefined;

  // Origins were checked before. Tokens are no cookies, so another site gains nothing by them.
  app.use(cors({ allowHeaders: ['authorization', 'content-type'], allowMethods: ['GET', 'POST'], maxAge: 7200 }));
  app.use(async (context, next) => {
    const startMs = performance.now();
    context.header('cache-control', 'no-store');
    context.header('x-content-type-options', 'nosniff');
    await next();
    // The pattern and not the path, so that nothing which a caller wrote is logged.
    const [route, { status }, ms] = [routePath(context), context.res, performance.now() - startMs];
    backend.usage.requests++;
    metrics.observe(route, status, ms);
    backend.log[NOTABLE.test(route) ? 'info' : 'debug']({ route, status, ms: Math.round(ms) }, 'request');
  });

  for (const [area, verbs] of Object.entries(API)) {
    for (const [verb, operation] of Object.entries<Operation>(verbs)) {
      const handler = (HANDLERS as unknown as Record<string, Record<string, Route['handler']>>)[area]![verb]!;
      app.all(`/api/${area}/${verb}`, async (context) => {
        const { incoming } = context.env;
        if (incoming.method !== 'POST') throw new Refusal('wrong-method', 'This route takes POST, with JSON.');
        const result = await dispatcher.answer({ area, operation, handler }, incoming, addresses.get(incoming));
        if (typeof operation.output !== 'string') return context.json(result as object);
        return context.body(result as string, 200, { 'content-type': MEDIA_TYPES[operation.output] });
      });
    }
  }
  app.post('/webhooks/payments', async (context) => context.json(await takeWebhook(backend, context.env.incoming)));
  app.get('/openapi.json', (context) =>
    context.body((description ??= JSON.stringify(describeApi())), 200, { 'content-type': 'application/json' }),
  );
  app.get('/healthz', (context) => context.json({ status: 'alive' }));
  app.get('/readyz', async (context) => {
    const status = await obstacle();
    return context.json({ status: status ?? 'ready' }, status === undefined ? 200 : 503);
  });
  app.get('/metrics', async (context) => {
    const { incoming } = context.env;
    await dispatcher.identify('monitor', incoming, addresses.get(incoming));
    return context.body(await metrics.render(), 200, { 'content-type': metrics.contentType });
  });
  app.notFound((context) =>
    fail(context, new Refusal('not-found', 'There is no such route. /openapi.json lists them.')),
  );
  app.onError((error, context) => {
    if (!(error instanceof Refusal)) backend.log.error({ err: error, route: routePath(context) }, 'a request failed');
    return fail(context, error);
  });

  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response, address) => {
    addresses.set(request, address);
    return listener(request, response);
  };
}

function fail(context: Context<Bindings>, error: Error): Response {
  if (error instanceof Refusal) {
    const { code, message, field, status } = error;
    return context.json(
      { error: { code, message, field } },
      status,
      code === 'rate-limited' ? { 'retry-after': '1' } : {},
    );
  }
  const isPassing = error instanceof PlaymeshError && error.code === 'hub-busy';
  const message = isPassing ? error.message : 'The hub could not do that, and has logged why. Try again.';
  return context.json({ error: { code: 'hub-busy', message } }, isPassing ? 503 : 500);
}
