package io.weft.replication.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.weft.core.settings.ReplicaList;
import org.junit.jupiter.api.Test;

class MembershipTest {
  private static final String TEXT =
      "format 2\nname b\ngroup fffffffffffffffd\nreplicas a=h:1,b=[::1]:2\nlisted 7\nvoter false\n";
  private static final Membership MEMBER =
      new Membership("b", -3, ReplicaList.parse("a=h:1,b=[::1]:2"), 7, false);

  @Test
  void itsTextStaysAsItIs() {
    assertThat(MEMBER.text(false)).isEqualTo(TEXT);
    assertThat(MEMBER.text(true)).isEqualTo(TEXT.replace("format 2", "format 3"));
    assertThat(Membership.parse(MEMBER.text(true))).isEqualTo(MEMBER);
    assertThat(Membership.parse(TEXT)).isEqualTo(MEMBER);
    assertThat(Membership.parse(TEXT.replace("format 2", "format 1"))).isEqualTo(MEMBER);
  }

  @Test
  void aFileThatIsCutAnywhereIsRefused() {
    for (int length = 0; length < TEXT.length(); length++) {
      String cut = TEXT.substring(0, length);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Membership.parse(cut))
          .withMessageContaining("damaged");
    }
  }

  @Test
  void aLaterFormatIsRefusedAsSuch() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Membership.parse("format 4\nanything"))
        .withMessageContaining("has format 4, but this Weft reads up to 3");
  }

  @Test
  void itTakesInOnlyALaterListThatHasThisReplica() {
    ReplicaList more = MEMBER.replicaList().with("c", "h:3");

    assertThat(MEMBER.listing(more, 8).replicaList()).isEqualTo(more);
    assertThat(MEMBER.listing(more, 7)).isEqualTo(MEMBER);
    assertThat(MEMBER.listing(more.without("b"), 8)).isEqualTo(MEMBER);
  }
}
