package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The main ways for a branch to end, over each transport. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
class OutcomeTest extends XaFixture {
  @Parameter String scheme;

  @Override
  String scheme() {
    return scheme;
  }

  @Test
  void workTakesEffectOnlyAtTheSecondPhase() throws Exception {
    work(party);
    party.endAndPrepare(XID);
    assertUndecided();
    assertThat(onlooker.inDoubt()).containsExactly(XID);

    party.xa.commit(XID, false);

    assertCommitted();
  }

  @Test
  void aBranchCommitsInOnePhase() throws Exception {
    work(party);
    party.end(XID);
    assertUndecided();

    party.xa.commit(XID, true);

    assertCommitted();
  }

  @Test
  void aPreparedBranchRollsBack() throws Exception {
    work(party);
    party.endAndPrepare(XID);

    party.xa.rollback(XID);

    assertRolledBack();
  }
}
