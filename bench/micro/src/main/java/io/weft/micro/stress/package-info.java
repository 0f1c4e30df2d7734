/**
 * jcstress tests of the lock-free structures. The test of a non-public class is in that class's
 * package instead.
 */
@Internal
@NullMarked
package io.weft.micro.stress;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
