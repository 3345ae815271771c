import { z } from 'zod';
import type { Route } from './route.js';
import { API_PATH, Failure, REQUEST_HEADER } from './shapes.js';

export function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return rest;
}

function content(schema: z.ZodType, io: 'input' | 'output') {
  return { 'application/json': { schema: jsonSchema(schema, io) } };
}

function parameters(place: 'path' | 'query', schema: z.ZodType | undefined) {
  const { properties = {}, required = [] } = schema ? jsonSchema(schema, 'input') : {};
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: place,
    required: place === 'path' || required.includes(name),
    schema,
  }));
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, summary, params, query, body, reply } of routes) {
    (paths[`/${path.replace(/:(\w+)/g, '{$1}')}`] ??= {})[method.toLowerCase()] = {
      summary,
      parameters: [...parameters('path', params), ...parameters('query', query)],
      requestBody: body && { required: true, content: content(body, 'input') },
      responses: {
        200: { description: 'Done.', content: content(reply, 'output') },
        default: { $ref: '#/components/responses/failure' },
      },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'durable-superagent Management API', version: '1' },
    servers: [{ url: API_PATH }],
    security: [{ header: [] }, { header: [], token: [] }],
    paths,
    components: {
      responses: { failure: { description: 'What went wrong.', content: content(Failure, 'output') } },
      securitySchemes: {
        header: { type: 'apiKey', in: 'header', name: REQUEST_HEADER, description: 'Always `1`.' },
        token: { type: 'http', scheme: 'bearer', description: 'Where the operator has set one.' },
      },
    },
  };
}
