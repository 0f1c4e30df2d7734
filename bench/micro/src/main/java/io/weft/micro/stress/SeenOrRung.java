package io.weft.micro.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Outcome;

/**
 * The outcomes of a lost wake-up test: whether the last poll before sleeping saw the event, and
 * whether the bell rang.
 */
@Outcome(
    id = {"true, false", "false, true", "true, true"},
    expect = ACCEPTABLE)
@Outcome(id = "false, false", expect = FORBIDDEN, desc = "The wake-up was lost.")
public interface SeenOrRung {}
