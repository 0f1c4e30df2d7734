/** JMH benchmarks of what is done for each message. */
@Internal
@NullMarked
package io.weft.micro;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
