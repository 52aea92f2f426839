// For each real agent: its commands, and the files and variables that point it at a fake model and make it ask first.
import { join } from 'node:path';
import { agentsPrefix } from '../../scripts/paths.mjs';
import type { Programs } from './environment';
import type { Files } from './temp';

export const FAKE_KEY = 'fake-key-for-offline-tests';

const PLATFORM = `${process.platform}-${process.arch}`;
/** A file of a package that test/agents/package.json pins. */
export const agentFile = (path: string) => join(agentsPrefix, 'node_modules', path);

export interface SetupInput {
  /** The fake model's address. */
  url: string;
  /** The folders that the agent is told to trust. */
  trusted: string[];
  /** A shell command to run on each lifecycle event (claude, codex, gemini). */
  hook?: string;
}

export interface AgentSetup {
  programs: Programs;
  /** Command lines. Without `terminal`, the terminal UI has not been tried. */
  acp: [string, ...string[]];
  terminal?: [string, ...string[]];
  homeFiles: Files;
  env: Record<string, string>;
}

const each = <T>(keys: string[], value: T) => Object.fromEntries(keys.map((key) => [key, value]));
const hookTable = (events: string, command?: string) =>
  command && each(events.split(' '), [{ hooks: [{ type: 'command', command }] }]);

const claude = ({ url, trusted, hook }: SetupInput): AgentSetup => ({
  programs: {
    claude: agentFile(`@anthropic-ai/claude-code-${PLATFORM}/claude`),
    'claude-agent-acp': agentFile('.bin/claude-agent-acp'),
  },
  acp: ['claude-agent-acp'],
  terminal: ['claude'],
  homeFiles: {
    '.claude.json': {
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      customApiKeyResponses: { approved: [FAKE_KEY.slice(-20)] },
      projects: each(trusted, { hasTrustDialogAccepted: true }),
    },
    '.claude/settings.json': {
      permissions: { defaultMode: 'default' },
      hooks: hookTable(
        'SessionStart UserPromptSubmit PreToolUse PermissionRequest Notification PostToolUse PostToolUseFailure Stop StopFailure SessionEnd',
        hook,
      ),
    },
  },
  env: {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: FAKE_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  },
});

const codex = ({ url, trusted, hook }: SetupInput): AgentSetup => ({
  programs: { codex: agentFile('.bin/codex'), 'codex-acp': agentFile('.bin/codex-acp') },
  acp: ['codex-acp'],
  terminal: ['codex', '--no-daemon', ...(hook ? ['--dangerously-bypass-hook-trust'] : [])],
  homeFiles: {
    '.codex/config.toml': `model = "gpt-5.5"
model_provider = "fake"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
notice.model_migrations = { "gpt-5.5" = "gpt-6-sol" }

[model_providers.fake]
name = "Fake"
base_url = "${url}/v1"
env_key = "CODEX_FAKE_API_KEY"
wire_api = "responses"
${trusted.map((folder) => `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`).join('')}`,
    ...(hook && {
      '.codex/hooks.json': {
        hooks: hookTable(
          'SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop Interrupt SessionEnd',
          hook,
        ),
      },
    }),
  },
  env: { CODEX_FAKE_API_KEY: FAKE_KEY, INITIAL_AGENT_MODE: 'read-only' },
});

const gemini = ({ url, trusted, hook }: SetupInput): AgentSetup => ({
  programs: { gemini: agentFile('.bin/gemini') },
  acp: ['gemini', '--acp'],
  terminal: ['gemini'],
  homeFiles: {
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      model: { name: 'gemini-2.5-pro' },
      hooks: hookTable('SessionStart BeforeAgent BeforeTool Notification AfterTool AfterAgent SessionEnd', hook),
    },
    '.gemini/trustedFolders.json': each(trusted, 'TRUST_FOLDER'),
  },
  env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: FAKE_KEY },
});

const opencode = ({ url }: SetupInput): AgentSetup => ({
  programs: { opencode: agentFile(`opencode-${PLATFORM}/bin/opencode`) },
  acp: ['opencode', 'acp'],
  homeFiles: {
    '.config/opencode/opencode.json': {
      model: 'fake/fake-model',
      enabled_providers: ['fake'],
      provider: {
        fake: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: FAKE_KEY },
          models: { 'fake-model': {} },
        },
      },
      permission: { edit: 'ask', bash: 'ask' },
      autoupdate: false,
      share: 'disabled',
    },
  },
  env: { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' },
});

const qwen = ({ url }: SetupInput): AgentSetup => ({
  programs: { qwen: agentFile('.bin/qwen') },
  acp: ['qwen', '--acp'],
  homeFiles: {
    '.qwen/settings.json': {
      security: { auth: { selectedType: 'openai' } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      tools: { approvalMode: 'default' },
      // These make extra model requests that replay the conversation.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      ui: { enableFollowupSuggestions: false },
    },
  },
  env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: FAKE_KEY, OPENAI_MODEL: 'fake-model' },
});

const copilot = ({ url }: SetupInput): AgentSetup => ({
  programs: { copilot: agentFile(`@github/copilot-${PLATFORM}/copilot`) },
  acp: ['copilot', '--acp'],
  homeFiles: {},
  env: {
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: FAKE_KEY,
    COPILOT_MODEL: 'fake-model',
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
  },
});

export const agentSetups = { claude, codex, gemini, opencode, qwen, copilot };
export type AgentName = keyof typeof agentSetups;
export const AGENT_NAMES = Object.keys(agentSetups) as AgentName[];
