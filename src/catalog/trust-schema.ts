import { z } from 'zod';
import { configRootSchema } from './terminal-schema';

export const trustSchema = z
  .object({
    root: configRootSchema.optional().describe('The folder that holds the file, if that is not configRoot.'),
    file: z.string().min(1).describe('A JSON or TOML file.'),
    key: z.array(z.string()).min(1).describe("The keys that lead to the value. {folder} is the folder's path."),
    value: z.union([z.string(), z.boolean()]).describe('What is there for a trusted folder.'),
  })
  .describe('Where the agent notes the folders that it trusts, so that a worktree can be offered the same trust.');

export type TrustSpec = z.infer<typeof trustSchema>;
