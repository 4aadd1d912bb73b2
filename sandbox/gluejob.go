package sandbox

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
)

// workerCapacity is how many data processing units each type of worker counts for. Others count for one.
var workerCapacity = map[string]float64{"G.025X": 0.25, "G.2X": 2, "G.4X": 4, "G.8X": 8, "Z.2X": 2}

// createGlueJob refuses a capacity beside a worker type, and then works the capacity out for reads to
// return. A job that has workers therefore refuses its own read.
func createGlueJob(_ *control, model object) error {
	workerType := text(model, "WorkerType")
	if workerType == "" {
		return nil
	}
	if model["MaxCapacity"] != nil || model["AllocatedCapacity"] != nil {
		return invalidRequest("Glue", "Please do not set Max Capacity if using Worker Type and Number of Workers.")
	}
	count, _ := model["NumberOfWorkers"].(json.Number)
	workers, _ := count.Float64()
	capacity := workers * cmp.Or(workerCapacity[workerType], 1)
	model["MaxCapacity"] = json.Number(strconv.FormatFloat(capacity, 'f', -1, 64))
	model["AllocatedCapacity"] = json.Number(strconv.FormatFloat(math.Floor(capacity), 'f', -1, 64))
	return nil
}

// updateGlueJob replaces the whole job, as Glue's UpdateJob does.
func updateGlueJob(u *serviceUpdate) error { return createGlueJob(u.control, u.desired) }
