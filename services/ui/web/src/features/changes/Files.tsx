import { useState } from "preact/hooks";
import type { FileDiff } from "../../api.gen";
import { format, Icon } from "../../kit";
import { Patch } from "./Patch";
import { t } from "./messages";

/** A file starts folded if its diff is larger than the first, or those above it are larger than the second. */
const [largeFile, largeAll] = [300, 600];

const [folderBit, linkBit] = [2 ** 31, 2 ** 27];

function labels({ before, after, binary, expired }: FileDiff): string[] {
  const mode = (after ?? before)?.mode ?? 0;
  const octal = (mode: number) => (mode & 0o777).toString(8);
  return [
    !before && t.created,
    !after && t.deleted,
    mode >= folderBit && t.folder,
    (mode & linkBit) !== 0 && t.link,
    binary === true && t.binary,
    expired === true && t.expired,
    !!before && !!after && octal(before.mode) !== octal(mode) && `${octal(before.mode)} → ${octal(mode)}`,
  ].filter((label) => label !== false);
}

interface Props {
  files: FileDiff[];
  onStep?: (step: number) => void;
}

export function Files({ files, onStep }: Props) {
  let above = 0;
  return (
    <>
      {files.map((file) => {
        const size = file.added + file.removed;
        const small = size <= largeFile && above <= largeAll;
        if (small) above += size + 6;
        return <File key={file.path} file={file} small={small} onStep={onStep} />;
      })}
    </>
  );
}

function File({ file, small, onStep }: { file: FileDiff; small: boolean; onStep: Props["onStep"] }) {
  const [chosen, setChosen] = useState<boolean>();
  const open = !!file.patch && (chosen ?? small);
  return (
    <section class="changes-file">
      <button aria-expanded={open} disabled={!file.patch} onClick={() => setChosen(!open)}>
        <Icon name="chevron" />
        <span class="changes-path">{format.visible(file.path)}</span>
        {labels(file).map((label) => (
          <span class="badge">{label}</span>
        ))}
        <Counts added={file.added} removed={file.removed} />
      </button>
      {open && <Patch patch={file.patch ?? ""} origins={file.origins} onStep={onStep} />}
    </section>
  );
}

export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="changes-counts">
      {added > 0 && <span class="ok">+{added}</span>} {removed > 0 && <span class="bad">−{removed}</span>}
    </span>
  );
}
