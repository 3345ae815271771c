import { execFileSync } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { git, listen, SECRET } from './site.js';

/** Puts a site's repository behind git's HTTP protocol and a token. `fault` may answer a request in its own way. */
export async function serveGit(site, listening = listen) {
  git(site.bare, 'config', 'http.receivepack', 'true');
  const server = { requests: [], fault: undefined };
  const { url } = await listening(async (request, response) => {
    const [path, query = ''] = request.url.split('?');
    const input = await buffer(request);
    server.requests.push(`${request.method} ${request.url}`);
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${SECRET}`)}`)
      return response.writeHead(401).end();
    const backend = () =>
      execFileSync('git', ['http-backend'], {
        input,
        stdio: 'pipe',
        env: {
          PATH: process.env.PATH,
          GIT_PROJECT_ROOT: site.root,
          GIT_HTTP_EXPORT_ALL: '1',
          PATH_INFO: path,
          QUERY_STRING: query,
          REQUEST_METHOD: request.method,
          CONTENT_TYPE: request.headers['content-type'] ?? '',
        },
      });
    if (await server.fault?.(request, response, backend)) return;
    const answer = backend();
    response.setHeader('content-type', /Content-Type: (.*)\r/.exec(answer.toString())[1]);
    response.end(answer.subarray(answer.indexOf('\r\n\r\n') + 4));
  });
  site.remote = { ...site.remote, url: `${url}/widgets.git`, token: SECRET };
  return server;
}
