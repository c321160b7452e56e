; The way from the slot to the bin is shorter through the rack.
(define (problem swap)
  (:domain servicing)
  (:objects slot rack bin - bay failed spare - module)
  (:init
    (at rack) (in failed slot) (in spare rack) (bolted slot) (working spare)
    (= (total-cost) 0)
    (= (distance slot rack) 3) (= (distance rack slot) 3)
    (= (distance rack bin) 1) (= (distance bin rack) 1)
    (= (distance slot bin) 9) (= (distance bin slot) 9)
    (= (distance slot slot) 0) (= (distance rack rack) 0) (= (distance bin bin) 0))
  (:goal (and (powered slot) (in failed bin)))
  (:metric minimize (total-cost)))
