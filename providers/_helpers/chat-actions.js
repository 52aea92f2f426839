/** Runs in the page. Does things in the chat that `chat` describes. Each throws with what it did not find. */
module.exports = function chatActions(chat, page, reading) {
  const { all, visible, textOf, labelOf, enabled, until, press } = page;
  const same = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();

  function root() {
    const found = reading.find();
    if (!found.root) throw new Error(found.problem.error ?? 'The chat is hidden.');
    return found.root;
  }

  /** The nearest match, as a view's title bar lies outside its body. `spec` may be a function of the page and the root. */
  function control(spec, what) {
    if (typeof spec === 'function') {
      const found = spec(page, root());
      if (found) return found;
    } else {
      for (let scope = root(); scope; scope = scope.matches('.part') ? null : scope.parentElement) {
        const found = visible(spec, scope)[0] ?? all(spec, scope)[0];
        if (found) return found;
      }
    }
    throw new Error(`Nothing matches ${what}${typeof spec === 'string' ? `, ${spec}` : ''}.`);
  }

  /** Opens a menu if it has a trigger, and leaves the window as it was. */
  async function withEntries(menu, use) {
    const scope = menu.trigger || menu.anywhere ? document : root();
    const rows = () => visible(menu.item, scope).filter(enabled);
    const focused = document.activeElement;
    if (menu.trigger && !rows().length) {
      press(control(menu.trigger, "the menu's button"), () => rows().length > 0);
      await until(() => rows().length || visible(menu.empty).length);
    }
    try {
      if (!rows().length && !menu.empty && menu.trigger) throw new Error(`Nothing matches the entries, ${menu.item}.`);
      const more = menu.expand && visible(menu.expand)[0];
      if (more) {
        const shown = rows().length;
        press(more);
        await until(() => rows().length > shown, 500);
      }
      const entries = rows().map((row) => {
        const label = (menu.label && row.querySelector(menu.label)) || row;
        const active = Boolean(menu.active && (row.matches(menu.active) || row.querySelector(menu.active)));
        return { name: label.textContent.trim(), label, active };
      });
      return await use(entries.filter(({ name }) => name));
    } finally {
      if (menu.trigger && (rows().length || visible(menu.empty).length)) {
        page.key({ key: 'Escape', code: 'Escape', keyCode: 27 });
      }
      focused?.focus();
    }
  }

  const list = (menu, field) =>
    withEntries(menu, (entries) => ({
      [field]: entries.map(({ name }) => name),
      current: entries.find(({ active }) => active)?.name ?? reading.current(menu, root()) ?? '',
    }));

  const choose = (menu, wanted) =>
    withEntries(menu, async (entries) => {
      const entry = entries.find(({ name }) => same(name, wanted));
      if (!entry)
        return { success: false, error: `"${wanted}" is not among ${entries.map(({ name }) => name).join(', ')}.` };
      // On the label, since a row may also hold a button that deletes it.
      press(entry.label);
      if (menu.trigger) await until(() => !visible(menu.item).length, 500);
      return { success: true };
    });

  const toasts = () =>
    visible('.notifications-toasts .notification-list-item').map((toast, index) => ({
      toast,
      index,
      message: textOf(toast.querySelector('.notification-list-item-message')),
      severity: ['error', 'warning'].find((word) => toast.querySelector(`.codicon-${word}`)) ?? 'info',
      buttons: all('.notification-list-item-buttons-container .monaco-button', toast).map(labelOf),
    }));

  return {
    readChat: reading.read,
    sendMessage() {
      root();
      return { sent: false, needsTypeAndSend: true, selector: `:is(${chat.root}) :is(${chat.input})` };
    },
    async resolveAction({ buttonText = '' }) {
      const buttons = reading.approval(root())?.buttons ?? [];
      const button = buttons.find((candidate) => same(labelOf(candidate), buttonText));
      if (!button) return { resolved: false, available: buttons.map(labelOf) };
      press(button);
      // Some questions are a list of options with a button that submits the chosen one.
      const { submit } = chat.approval;
      const find = () => visible('button', root()).find((next) => enabled(next) && submit.test(labelOf(next)));
      const confirm = submit && (await until(find, 500));
      if (confirm && button.isConnected) press(confirm);
      return { resolved: true, clicked: buttonText };
    },
    stopGeneration() {
      if (chat.stopKey && !visible(chat.stop, root()).length) {
        root().querySelector(chat.input).focus();
        page.key(chat.stopKey());
      } else press(control(chat.stop, 'the stop button'));
      return { success: true };
    },
    newSession() {
      press(control(chat.newChat, 'the button for a new chat'));
      return { created: true };
    },
    listSessions: () =>
      withEntries(chat.sessions, (entries) => ({
        sessions: entries.map(({ name, active }, index) => {
          return { id: name, title: name, index, active: active || name === reading.title(root()) };
        }),
      })),
    async switchSession({ title }) {
      const { success, error } = await choose(chat.sessions, title);
      return { switched: success, error };
    },
    listModels: () => list(chat.models, 'models'),
    setModel: ({ model }) => choose(chat.models, model),
    listModes: () => list(chat.modes, 'modes'),
    setMode: ({ mode }) => choose(chat.modes, mode),
    focusEditor() {
      root().querySelector(chat.input).focus();
      return 'focused';
    },
    async openPanel() {
      const open = reading.find().root;
      if (open && reading.endHidden(open)) await reading.scrollToEnd(open);
      if (open) return 'visible';
      const mac = navigator.platform.startsWith('Mac');
      const { key, alt } = chat.openKey;
      // The primary modifier is Cmd on a Mac, where Ctrl then stands in for Alt.
      const held = { metaKey: mac, ctrlKey: !mac || alt, altKey: !mac && alt };
      const letter = key.toUpperCase();
      page.key(
        { key, code: `Key${letter}`, keyCode: letter.charCodeAt(0), ...held },
        document.querySelector('.monaco-workbench') ?? document.body,
      );
      return (await until(() => reading.find().root)) ? 'opened' : 'not_found';
    },
    listNotifications: () => toasts().map(({ toast, ...notification }) => notification),
    dismissNotification({ index = 0, message }) {
      const found = message === undefined ? toasts()[index] : toasts().find((toast) => toast.message === message);
      const close = found?.toast.querySelector('.codicon-notifications-clear');
      if (!close) return { dismissed: false, error: 'That notification is gone, or cannot be closed.' };
      press(close);
      return { dismissed: true };
    },
  };
};
