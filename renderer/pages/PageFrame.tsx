import { type ReactNode, useEffect, useRef } from "react";

interface Props {
  title: string;
  description?: string;
  children: ReactNode;
}

/** Takes focus on mount, so that it scrolls by keyboard and a screen reader announces `title`. */
export function PageFrame({ title, description: about, children }: Props): ReactNode {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => ref.current!.focus(), []);
  return (
    <section ref={ref} className="page" aria-labelledby="page-title" tabIndex={0}>
      <div>
        <h1 id="page-title">{title}</h1>
        {about && <p className="aside">{about}</p>}
        {children}
      </div>
    </section>
  );
}
