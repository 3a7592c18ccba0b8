/* Lets a program choose what omprr records. Link with -lomprr.
 *
 * The functions do nothing unless the program is being recorded, by
 * `omprr record` or because OMPRR_RECORD names a file. Any thread may call
 * them, and they apply to the whole process. A `nowait` region counts when it
 * starts to run, so wait for it before you stop capturing or end a region.
 */
#ifndef OMPRR_H_
#define OMPRR_H_

#ifdef __cplusplus
extern "C" {
#endif

/* Non-zero while launches are being written to a capture. */
int omprr_is_recording(void);

/* From here on, captures every launch that --kernel allows, whatever
 * --launches says. */
void omprr_start_capture(void);

/* From here on, launches enter the history but are not captured. Call it first
 * thing to capture nothing before omprr_start_capture. */
void omprr_stop_capture(void);

/* Labels the launches up to the matching omprr_end_region. Regions nest. The
 * label is copied. */
void omprr_begin_region(const char* label);
void omprr_end_region(void);

#ifdef __cplusplus
}
#endif

#endif /* OMPRR_H_ */
