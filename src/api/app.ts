import { Hono } from 'hono';
import type { Disposable } from '../core/lifecycle';
import { Failure, messageOf } from '../core/notice';
import type { Access } from './access';
import { agentRoutes } from './agent-routes';
import type { Env } from './body';
import { dashboardRoutes } from './dashboard-routes';
import { providerRoutes } from './provider-routes';
import { quoted, Refusal } from './refusal';
import type { ServedWindow } from './window';

/** Every HTTP route, behind its guards. What it subscribes to is added to `owned`. */
export function createApp(window: ServedWindow, access: Access, pages: string, owned: Disposable[]): Hono<Env> {
  const app = new Hono<Env>({ strict: false })
    .use(async (c, next) => {
      c.header('Cache-Control', 'no-store');
      c.header('X-Content-Type-Options', 'nosniff');
      c.header('Referrer-Policy', 'same-origin');
      access.checkSource(c.env.incoming.headers);
      await next();
    })
    .route('/', dashboardRoutes(access, pages))
    // Whatever is added below needs the token.
    .use(async (c, next) => {
      await access.checkBearer(c.env.incoming.headers);
      await next();
    })
    .route('/api/agents', agentRoutes(window, owned))
    .route('/api', providerRoutes(window));

  const routes = app.routes.filter(({ path }) => path.startsWith('/api/'));
  for (const path of new Set(routes.map((route) => route.path))) {
    const allowed = routes.flatMap((route) => (route.path === path ? [route.method] : [])).join(', ');
    app.all(path, (c) => c.json({ error: `method: This route takes ${allowed}.` }, 405, { Allow: allowed }));
  }

  return app
    .notFound((c) => c.json({ error: `path: There is no route ${quoted(c.req.path)}.` }, 404))
    .onError((error, c) => {
      const status = error instanceof Refusal ? error.status : error instanceof Failure ? 409 : 500;
      if (status === 500) window.log.error(`The API failed at ${c.req.method} ${c.req.path}: ${error.stack}`);
      if (status === 401) c.header('WWW-Authenticate', 'Bearer');
      return c.json({ error: messageOf(error) }, status);
    });
}
