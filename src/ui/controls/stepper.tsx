import { count } from "../../core/common/words.ts";
import { IconButton } from "./buttons.tsx";

export const wrapped = (index: number, total: number): number => (total ? (index + total) % total : 0);

interface Props {
  noun: string;
  index: number;
  total: number;
  totalText?: string;
  onStep: (index: number) => void;
}

export function Stepper({ noun, index, total, totalText = count(total), onStep }: Props) {
  const step = (by: number) => ({ disabled: total < 2, onClick: () => onStep(wrapped(index + by, total)) });
  return (
    <span class="stepper number">
      <span class="faint" aria-live="polite">
        {total ? `${count(index + 1)} of ${totalText}` : `No ${noun}`}
      </span>
      <IconButton icon="up" label={`Previous ${noun}`} {...step(-1)} />
      <IconButton icon="down" label={`Next ${noun}`} {...step(1)} />
    </span>
  );
}
