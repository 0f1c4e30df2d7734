/**
 * jcstress tests of the lock-free structures. Those of a class that is not public are in its
 * package.
 */
@Internal
@NullMarked
package io.weft.micro.stress;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
