package io.weft.micro.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Outcome;

/** The outcomes of going to sleep: whether the last look saw the news, and whether a bell rang. */
@Outcome(
    id = {"true, false", "false, true", "true, true"},
    expect = ACCEPTABLE)
@Outcome(id = "false, false", expect = FORBIDDEN, desc = "It would sleep through its news.")
public interface SeenOrRung {}
