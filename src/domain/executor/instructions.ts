import { z } from 'zod';

export const Skill = z.object({
  name: z.string().trim().min(1).max(64),
  description: z.string().trim().min(1).max(1024),
  body: z.string().max(100_000),
});
export type Skill = z.infer<typeof Skill>;

const section = (text: string) => z.string().max(20_000).default(text);

/** What the team tells every Executor. Each version is kept. */
export const Instructions = z.object({
  sections: z
    .object({
      communication: section('Write briefly, in the language of the request. Lead with the result.'),
      scope: section('Do what was asked and no more. Mention other faults that you see; do not fix them.'),
      delivery: section('One focused pull request that says what changed, why, and how it was checked.'),
    })
    .prefault({}),
  skills: z
    .array(Skill)
    .max(200)
    .refine(
      (skills) => new Set(skills.map(({ name }) => name)).size === skills.length,
      'Each skill needs its own name.',
    )
    .default([]),
});
export type Instructions = z.infer<typeof Instructions>;
