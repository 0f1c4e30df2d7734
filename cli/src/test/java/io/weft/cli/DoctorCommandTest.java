package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.File;
import org.junit.jupiter.api.Test;

class DoctorCommandTest {
  @Test
  void itsHelpSaysThatOnlyTheFlagLeadsToANode() {
    assertThat(new Weft().run("doctor", "--help").success())
        .contains("--url[=URL]", "Without a value: WEFT_URL");
  }

  @Test
  void withoutADeviceItSaysWhyRdmaDoesNotWorkAndWhatToDo() throws Exception {
    String[] devices = new File("/sys/class/infiniband").list();
    assumeFalse(devices != null && devices.length > 0, "This host has an RDMA device");

    try (WeftProcess doctor = WeftProcess.weft("doctor")) {
      assertThat(doctor.status()).isEqualTo(1);
      assertThat(doctor.out())
          .containsPattern("(?m)^failed +\\S.*\\R +\\S")
          .contains("RDMA does not work here")
          .containsPattern("(?m)^ok +shared memory within one user")
          .containsPattern("(?m)^(ok|warning) +shared memory between users");
      assertThat(doctor.out() + doctor.err()).doesNotContain("Exception", "\tat ");
    }
  }
}
