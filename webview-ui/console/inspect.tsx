import { TextField } from './controls';
import { found, proposals, selector } from './host';

/** The outlines show the rest. */
const LISTED_MATCHES = 30;

export const matchCount = (count: number): string => (count === 1 ? '1 match' : `${count || 'No'} matches`);

/** A selector, typed or picked, with the others that a pick has proposed. */
export function SelectorField() {
  const result = found.value;
  return (
    <>
      <TextField
        label="Selector"
        placeholder="Click the picture, or type a CSS selector"
        value={selector.value}
        onValue={(value) => (selector.value = value)}
      />
      <p role="status" class={result && 'error' in result ? 'failed' : 'muted'}>
        {result && ('error' in result ? result.error : matchCount(result.count))}
      </p>
      {proposals.value.length > 0 && (
        <section aria-label="Proposed selectors">
          <h2>The element, then its ancestors</h2>
          {proposals.value.map((proposal) => (
            <button
              type="button"
              class="row"
              aria-pressed={proposal.selector === selector.value}
              onClick={() => (selector.value = proposal.selector)}
            >
              <code class="ellipsis">{proposal.selector}</code>
              <span class="count">{matchCount(proposal.count)}</span>
            </button>
          ))}
        </section>
      )}
    </>
  );
}

export function Inspect() {
  const matches = found.value && 'matches' in found.value ? found.value.matches : [];
  return (
    <>
      <SelectorField />
      {matches.length > 0 && (
        <section aria-label="Matches">
          <h2>Matches</h2>
          {matches.slice(0, LISTED_MATCHES).map(({ tag, text, box }) => (
            <div class="row">
              <code>{tag}</code>
              <span class="ellipsis">{text}</span>
              {!box && <span class="count">hidden</span>}
            </div>
          ))}
        </section>
      )}
    </>
  );
}
