import { useState } from "preact/hooks";
import type { ModelInfo } from "../api.gen";
import { call } from "../stack/call";
import { useQuery } from "../stack/query";
import { compact } from "../text/format";
import { t } from "../text/messages";
import { FinderBox, useChoices, type Choice } from "../ui/Choices";
import { Dialog } from "../ui/Dialog";
import type { PopupProps } from "../ui/popup";

interface Props extends PopupProps {
  /** Undefined for the default. */
  current: string | undefined;
  onChoose: (name: string) => Promise<unknown>;
}

function traits({ provider, context, prices, images, problem }: ModelInfo): string {
  const known = [
    provider,
    context && t.context(compact(context)),
    prices && t.prices(prices.input, prices.output),
    images && t.takesImages,
  ];
  return problem ?? known.filter(Boolean).join(" · ");
}

export function ModelDialog({ current, onChoose, onClose }: Props) {
  const [typed, setTyped] = useState("");
  const [refusal, setRefusal] = useState<Error>();
  const { reply, error } = useQuery("model.list", {});
  const [asked, setAsked] = useState<{ provider: string; models?: ModelInfo[] }>();
  const open = reply?.open ?? [];
  const name = typed.trim();

  /** Not a query, which would repeat: a provider's own server is asked only on a click. */
  async function ask(provider: string) {
    setAsked({ provider });
    setRefusal(undefined);
    const { models } = await call("model.list", { provider }).catch((cause: unknown) => {
      setRefusal(cause as Error);
      return { models: null };
    });
    setAsked((now) => (now?.provider === provider ? { provider, models: models ?? [] } : now));
  }

  const choice = (model: string, detail: string, inUse = false): Choice => ({
    key: model,
    pick: () => void onChoose(model).then(onClose, (cause: unknown) => setRefusal(cause as Error)),
    content: (
      <>
        <strong>{model}</strong>
        {inUse && <span class="badge">{t.inUse}</span>}
        <span class="choice-detail" title={detail}>
          {detail}
        </span>
      </>
    ),
  });
  const matching = ((asked ? asked.models : reply?.models) ?? [])
    .filter(({ model }) => model.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => Number(!!a.problem) - Number(!!b.problem));
  const choices = matching.map((m) => choice(m.model, traits(m), current ? m.model === current : m.default));
  if (name && !matching.some(({ model }) => model === name)) choices.push(choice(name, t.byName));
  const offered = useChoices(t.model, choices);

  return (
    <Dialog title={t.chooseModel} class="finder" onClose={onClose}>
      <FinderBox choices={offered} label={t.modelName} onType={setTyped} failure={refusal ?? error} />
      {offered.list}
      {open.length > 0 && (
        <footer>
          <span class="muted">{t.askServer}</span>
          {open.map((one) => (
            <button
              class="button"
              aria-pressed={one === asked?.provider}
              onClick={() => (one === asked?.provider ? setAsked(undefined) : void ask(one))}
            >
              {one === asked?.provider && !asked.models && <span class="spinner" />}
              {one}
            </button>
          ))}
        </footer>
      )}
    </Dialog>
  );
}
